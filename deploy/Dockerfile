# From the project's root: docker build -f deploy/Dockerfile -t bizguard .
FROM node:22-slim AS view
WORKDIR /ui
COPY web/ui ./
RUN npm ci && npm run build

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=view /ui/dist web/ui/dist
RUN go build -trimpath -o /bizguard ./cmd/bizguard

# tree-sitter needs the C library, and a mounted workspace needs git.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/bizguard --create-home bizguard \
    && mkdir /workspace
COPY --from=build /bizguard /usr/local/bin/bizguard
USER 10001:10001
ENV BIZGUARD_HOME=/var/lib/bizguard
WORKDIR /workspace
EXPOSE 8080
ENTRYPOINT ["bizguard"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
