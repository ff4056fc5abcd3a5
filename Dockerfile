FROM python:3.12-slim

WORKDIR /src
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[server]" \
    && useradd --create-home --uid 10001 fnnlab \
    && install -d -o fnnlab -m 700 /data

USER fnnlab
WORKDIR /data
ENV FNNLAB_DATA_DIR=/data FNNLAB_HOST=0.0.0.0
# On a processor of another kind than the builder's, a first start compiles again.
RUN python -m fnnlab_worker.warm_up
EXPOSE 8642
CMD ["fnnlab", "api"]
