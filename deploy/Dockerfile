# From the repository's root: docker build -f deploy/Dockerfile -t tilecast .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /tilecast ./cmd/tilecast

# Not scratch: the binary loads libretro cores, and so needs the C library.
FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libretro-gambatte libretro-mgba libretro-nestopia \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-create-home tilecast \
 && install -d -m 700 -o tilecast -g tilecast /data
COPY --from=build /tilecast /usr/local/bin/tilecast
USER 10001:10001
ENV TILECAST_DATA=/data
VOLUME /data
EXPOSE 8080/tcp 8080/udp 11558/tcp 11558/udp
ENTRYPOINT ["tilecast"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
