# Keeps Coppice's pods off private networks: they reach DNS, the internet and the history's cache, and nothing reaches
# them. Add a rule for any private registry or model gateway. It needs a network plugin that enforces policies.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: coppice
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/managed-by: coppice }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/managed-by: coppice }
      ports: [{ port: 7418 }]
  egress:
    - to:
        - podSelector:
            matchLabels: { coppice/role: cache }
      ports: [{ port: 7418 }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
