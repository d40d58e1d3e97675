# The image that a container sandbox uses unless it names another. From the repository's root:
#   podman build -t coppice-agent .
# Add your project's own tools in an image that starts FROM this one.

FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package coppice

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git procps ripgrep \
    && rm -rf /var/lib/apt/lists/*
RUN npm install --global \
    @anthropic-ai/claude-code@2.1.358 \
    @google/gemini-cli@0.72.0 \
    @openai/codex@0.177.3 \
    opencode-ai@1.19.5 \
    && npm cache clean --force
COPY --from=build /src/target/release/coppice /usr/local/bin/coppice
