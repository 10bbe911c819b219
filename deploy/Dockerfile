# From the top of the checkout: docker build --file deploy/Dockerfile --tag memoryhub .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/memoryhub \
    && /opt/memoryhub/bin/pip install --no-cache-dir --constraint deploy/constraints.txt .

FROM python:3.11-slim
# A new volume takes its owner and mode from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home memoryhub \
    && install -d -m 0700 -o memoryhub -g memoryhub /data /data/backups /cache
COPY --from=build /opt/memoryhub /opt/memoryhub
ENV PATH=/opt/memoryhub/bin:$PATH
ENV MEMORYHUB_DATA_DIR=/data
ENV XDG_CACHE_HOME=/cache
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["memoryhub"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
