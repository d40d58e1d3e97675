# All that Coppice needs, in the namespace that its pods run in:
#   kubectl -n agents apply -f role.yaml
#   kubectl -n agents create rolebinding coppice --role coppice --user YOUR_USER
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: coppice
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # `kubectl exec` asks for `get` over a WebSocket, and for `create` otherwise.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [create, get]
