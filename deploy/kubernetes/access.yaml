# What control needs to resize the nodes' Deployment. With KEDA, it needs only the ServiceAccount.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tilecast-control
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tilecast-scaler
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [tilecast-node]
    verbs: [get, patch]
  # For the deletion cost. This cannot be narrowed to some pods, so give tilecast a namespace of its own.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tilecast-scaler
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: tilecast-scaler }
subjects:
  - { kind: ServiceAccount, name: tilecast-control }
