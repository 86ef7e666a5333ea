# In this folder: echo SITE=furball.example.org > .env && docker compose up --detach --build
# For a second node, add COMPOSE_PROFILES=node2 and NODE_2=node2:8765 to .env.
name: furball

x-node: &node
  image: furball
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 10s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { nofile: 16384 }
  logging: { driver: local }
  volumes:
    - data:/var/lib/furball
    - ./furball.toml:/etc/furball/furball.toml:ro

services:
  node1:
    <<: *node
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment:
      FURBALL_CONFIG: /etc/furball/furball.toml
      FURBALL_BEHIND_PROXY: "true"

  node2:
    <<: *node
    profiles: [node2]
    depends_on: [node1]
    environment:
      FURBALL_CONFIG: /etc/furball/furball.toml
      FURBALL_BEHIND_PROXY: "true"
      FURBALL_NODE: "2"
      FURBALL_DATA: /var/lib/furball/2

  caddy:
    image: caddy:2.11
    restart: unless-stopped
    logging: { driver: local }
    ports: ["80:80", "443:443"]
    environment:
      SITE: ${SITE:?set SITE to this machine's public name}
      NODE_1: node1:8765
      NODE_2: ${NODE_2:-node1:8765}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

# Without IPv6 here, Docker relays IPv6 visitors from the network's gateway, and they all share that address's limits.
networks:
  default:
    enable_ipv6: true

volumes:
  data:
  certificates:
