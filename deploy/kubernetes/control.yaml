apiVersion: apps/v1
kind: Deployment
metadata:
  name: tilecast-control
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: tilecast-control }
  template:
    metadata:
      labels: { app: tilecast-control }
    spec:
      serviceAccountName: tilecast-control
      # A Service's variables would begin with TILECAST_, as flags do.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: tilecast-control }
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: control
          image: tilecast
          args: [control, "--listen=0.0.0.0:8080", "--peer-listen=0.0.0.0:8081", --data=/data, --log-format=json]
          envFrom:
            - configMapRef: { name: tilecast-control }
          env:
            - name: TILECAST_PEER_ADDRESS
              valueFrom: { fieldRef: { fieldPath: status.podIP } }
            - name: TILECAST_DB
              valueFrom: { secretKeyRef: { name: tilecast, key: db } }
            - name: TILECAST_STORE
              valueFrom: { secretKeyRef: { name: tilecast, key: store, optional: true } }
            - name: TILECAST_ADMIN_TOKEN
              valueFrom: { secretKeyRef: { name: tilecast, key: admin-token } }
            - name: TILECAST_NODE_TOKEN
              valueFrom: { secretKeyRef: { name: tilecast, key: node-token } }
            - name: TILECAST_TURN_SECRET
              valueFrom: { secretKeyRef: { name: tilecast, key: turn-secret } }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: peers, containerPort: 8081 }
          # Never /healthz: that fails with no node or no database, and nodes come in through this Service.
          startupProbe: { httpGet: { path: /livez, port: http }, periodSeconds: 2, failureThreshold: 150 }
          readinessProbe: { httpGet: { path: /livez, port: http }, periodSeconds: 2 }
          livenessProbe: { httpGet: { path: /livez, port: http }, timeoutSeconds: 5 }
          lifecycle:
            # Load balancers must stop sending before the port closes.
            preStop: { sleep: { seconds: 5 } }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: tilecast-control
spec:
  selector: { app: tilecast-control }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tilecast-control
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: tilecast-control }
