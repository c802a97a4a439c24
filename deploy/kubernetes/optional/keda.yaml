# KEDA sets the size that control publishes. Set TILECAST_SCALE to "publish" first: two writers would fight.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: tilecast
spec:
  secretTargetRef:
    - { parameter: token, name: tilecast, key: admin-token }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: tilecast-node
spec:
  scaleTargetRef: { name: tilecast-node }
  minReplicaCount: 2
  maxReplicaCount: 20
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # By default a change of less than a tenth is ignored, which from ten nodes up is one node.
        # Before KEDA 2.18 and Kubernetes 1.35, which lack the field, use TILECAST_SCALE "kubernetes" in place of this file.
        scaleUp:
          tolerance: "0"
        scaleDown:
          tolerance: "0"
          # tilecast has waited already.
          stabilizationWindowSeconds: 0
          # Pods are not drained first, so few should move their games at once.
          policies: [{ type: Percent, value: 10, periodSeconds: 60 }]
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://tilecast-control.tilecast:8080/api/v1/admin/scaling/wanted
        valueLocation: nodes
        targetValue: "1"
        authMode: bearer
      authenticationRef: { name: tilecast }
