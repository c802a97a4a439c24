# On top of compose.yaml, control gets its own certificate for the PUBLIC_HOST in .env.
services:
  control:
    command: [control, --https, "${PUBLIC_HOST:?set it in .env}", --guests]
    ports: !override ["80:80", "443:443"]
    # The others reach it inside, by the name on its certificate.
    networks:
      default: { aliases: ["${PUBLIC_HOST}"] }

  node:
    command: [node, --server, "https://${PUBLIC_HOST}", --game-listen, "0.0.0.0:8082", --public-address, "${PUBLIC_ADDRESS}"]

  turn:
    command: [turn, --listen, "0.0.0.0:3478", --server, "https://${PUBLIC_HOST}", --public-address, "${PUBLIC_ADDRESS}"]
