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
RUN go build -trimpath -tags nomsgpack -o /bizguard ./cmd/bizguard
# The embedding model goes into the image, so a replica downloads nothing. With --build-arg MODEL=none, search is by words alone.
ARG MODEL=default
ARG HF_ENDPOINT
RUN mkdir /models \
    && if [ "$MODEL" != none ]; then BIZGUARD_MODELS=/models /bizguard knowledge model download; fi \
    && chmod -R a+rX /models

# tree-sitter needs the C library, and a mounted workspace needs git.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/bizguard --create-home bizguard \
    && mkdir /workspace
COPY --from=build /bizguard /usr/local/bin/bizguard
COPY --from=build /models /usr/local/share/bizguard/models
USER 10001:10001
ENV BIZGUARD_HOME=/var/lib/bizguard BIZGUARD_MODELS=/usr/local/share/bizguard/models
WORKDIR /workspace
EXPOSE 8080
ENTRYPOINT ["bizguard"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
