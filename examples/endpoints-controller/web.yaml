# A Service and its two pods. Nothing runs pods here, so their status is written out.
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: 8080
---
apiVersion: v1
kind: Node
metadata:
  name: node-a
  labels:
    topology.kubernetes.io/zone: zone-a
---
apiVersion: v1
kind: Pod
metadata:
  name: web-1
  labels:
    app: web
spec:
  nodeName: node-a
status:
  podIP: 10.0.0.1
  conditions:
    - type: Ready
      status: 'True'
---
apiVersion: v1
kind: Pod
metadata:
  name: web-2
  labels:
    app: web
spec:
  nodeName: node-a
status:
  podIP: 10.0.0.2
  conditions:
    - type: Ready
      status: 'False'
