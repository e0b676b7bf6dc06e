apiVersion: v1
kind: Namespace
metadata:
  name: website-operator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: website-operator
  namespace: website-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: website-operator
  namespace: website-operator
spec:
  replicas: 2
  selector:
    matchLabels: { app: website-operator }
  template:
    metadata:
      labels: { app: website-operator }
    spec:
      serviceAccountName: website-operator
      # Runs get 25 seconds to finish, and then the Lease is released.
      terminationGracePeriodSeconds: 35
      containers:
        - name: operator
          # A placeholder. The README says how to build your own image.
          image: registry.example.com/website-operator:0.1.0
          command: [node, dist/main.js]
          args: ['--store=kubernetes:', '--listen=:8080', --leader-elect=website-operator/website-operator]
          ports:
            - { name: operations, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: operations }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: operations }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 50m, memory: 128Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
