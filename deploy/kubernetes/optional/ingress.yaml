# The ingress must pass WebSockets, and bodies as large as your games. It needs no stickiness.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tilecast
spec:
  tls:
    - { hosts: [games.example.com], secretName: tilecast-tls }
  rules:
    - host: games.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: tilecast-control, port: { name: http } }
