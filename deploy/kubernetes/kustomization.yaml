apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tilecast
resources: [access.yaml, config.yaml, control.yaml, node.yaml, turn.yaml]
images:
  # Where you pushed the image, and its tag.
  - { name: tilecast, newName: tilecast, newTag: "1" }
