apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilecast-node
spec:
  # No replicas: the autoscaler sets them, and each apply would set them back.
  strategy:
    # A new node comes first, so that the games of an old one have somewhere to go.
    rollingUpdate: { maxUnavailable: 0, maxSurge: 10% }
  selector:
    matchLabels: { app: tilecast-node }
  template:
    metadata:
      labels: { app: tilecast-node }
    spec:
      # Players reach the machine's own UDP port, so each machine runs one node.
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The drain limit, and time to store what has not moved by then.
      terminationGracePeriodSeconds: 3700
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        # The kubelet makes the folder for root, and fsGroup does not apply to it.
        - name: own-data
          image: tilecast
          command: [chown, "10001:10001", /data]
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL], add: [CHOWN] }
          volumeMounts:
            - { name: data, mountPath: /data }
      containers:
        - name: node
          image: tilecast
          args:
            - node
            - --server=http://tilecast-control:8080
            - --game-listen=0.0.0.0:8082
            - --health-listen=0.0.0.0:8083
            - --seats=50
            # A node ends as soon as its games have moved and its saves are stored. This lets it outwait the database.
            - --drain-limit=1h
            - --data=/data
            - --log-format=json
          env:
            # The autoscaler finds a node's pod by this.
            - name: TILECAST_NAME
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: TILECAST_NODE_TOKEN
              valueFrom: { secretKeyRef: { name: tilecast, key: node-token } }
          ports:
            - { name: games, containerPort: 8082, protocol: UDP }
            - { name: health, containerPort: 8083 }
          # A drained node is not ready, which also makes its pod the first to go.
          readinessProbe: { httpGet: { path: /readyz, port: health }, periodSeconds: 2 }
          livenessProbe: { httpGet: { path: /livez, port: health }, timeoutSeconds: 5 }
          resources:
            # No limit on CPU: throttling would stall every game at once.
            requests: { cpu: 1500m, memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Unsent saves must outlive the pod. The next node on this machine sends them.
        - name: data
          hostPath: { path: /var/lib/tilecast-node, type: DirectoryOrCreate }
        - { name: tmp, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tilecast-node
spec:
  maxUnavailable: 10%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: tilecast-node }
