# The default image. Any other with bash, coreutils and tar can stand in, by --image.
FROM python:3.12-slim
RUN (command -v jq && command -v git) \
    || (apt-get update \
        && apt-get install -y --no-install-recommends git jq \
        && rm -rf /var/lib/apt/lists/*)
