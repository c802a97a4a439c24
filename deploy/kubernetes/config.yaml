# Edit these. The Secret "tilecast" is yours to make: see docs/deploying.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tilecast-control
data:
  # The machine on which tilecast-turn runs.
  TILECAST_TURN_URL: turn:turn.example.com:3478?transport=udp,turn:turn.example.com:3478?transport=tcp
  # The range from which your ingress calls.
  TILECAST_TRUSTED_PROXIES: 10.0.0.0/8
  TILECAST_GUESTS: "false"
  # With optional/keda.yaml, this must be "publish".
  TILECAST_SCALE: kubernetes
  TILECAST_SCALE_MIN: "2"
  TILECAST_SCALE_MAX: "20"
  # A new pod may need a new machine.
  TILECAST_SCALE_BOOT_LIMIT: 10m
