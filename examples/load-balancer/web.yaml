# A balancer on 127.0.0.1:8080, over whatever you run on port 30080 of these two addresses.
apiVersion: v1
kind: Service
metadata: { namespace: default, name: web }
spec:
  type: LoadBalancer
  ports: [{ port: 8080, nodePort: 30080 }]
---
apiVersion: v1
kind: Node
metadata: { name: node-a }
status:
  addresses: [{ type: InternalIP, address: 127.0.0.11 }]
---
apiVersion: v1
kind: Node
metadata: { name: node-b }
status:
  addresses: [{ type: InternalIP, address: 127.0.0.12 }]
