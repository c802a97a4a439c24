# From the repository's root: docker build -f deploy/Dockerfile -t tilecast .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /tilecast ./cmd/tilecast

# Not scratch: the binary loads libretro cores, and so needs the C library.
FROM debian:bookworm-slim
# The cores are unpacked and not installed, since their packages depend on a whole desktop frontend.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libinih1 libstdc++6 zlib1g \
 && cd /tmp && apt-get download libretro-gambatte libretro-mgba libretro-nestopia \
 && for core in libretro-*.deb; do dpkg --extract "$core" / || exit; done \
 && rm -rf libretro-*.deb /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-create-home tilecast \
 && install -d -m 700 -o tilecast -g tilecast /data
COPY --from=build /tilecast /usr/local/bin/tilecast
USER 10001:10001
ENV TILECAST_DATA=/data
VOLUME /data
EXPOSE 80/tcp 443/tcp 8080/tcp 8080/udp 11558/tcp 11558/udp 13429/tcp
ENTRYPOINT ["tilecast"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
