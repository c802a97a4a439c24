apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilecast-turn
spec:
  # Every TURN URL must name the same server.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: tilecast-turn }
  template:
    metadata:
      labels: { app: tilecast-turn }
    spec:
      # Give this label to the machine that TILECAST_TURN_URL names.
      nodeSelector: { tilecast/turn: "true" }
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: turn
          image: tilecast
          # Where a NAT hides the machine's outside address, add it as --public-address.
          args: [turn, "--listen=0.0.0.0:3478", "--server=http://tilecast-control:8080", "--metrics-listen=127.0.0.1:8084", --log-format=json]
          env:
            - name: TILECAST_NODE_TOKEN
              valueFrom: { secretKeyRef: { name: tilecast, key: node-token } }
            - name: TILECAST_TURN_SECRET
              valueFrom: { secretKeyRef: { name: tilecast, key: turn-secret } }
          ports:
            - { name: turn-udp, containerPort: 3478, protocol: UDP }
            - { name: turn-tcp, containerPort: 3478 }
          # The metrics are open to anybody, so they stay on the machine.
          livenessProbe: { httpGet: { host: 127.0.0.1, path: /livez, port: 8084 }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 250m, memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
