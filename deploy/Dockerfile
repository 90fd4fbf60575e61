# From the top of a checkout, after ./dev package:
#   docker build --file deploy/Dockerfile --tag lakeviews dist
#   docker run --publish 127.0.0.1:8480:8480 --env MLV_TOKEN --volume lake:/lake lakeviews \
#     serve --host 0.0.0.0 --behind-proxy
# That option suits a port that is published on loopback alone. Otherwise give --tls-cert and --tls-key.
FROM debian:13-slim

RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --uid 10001 mlv && install --directory --owner mlv /lake
ADD mlv-*.tar.gz /opt/
RUN ln --symbolic /opt/mlv-*/bin/mlv /usr/local/bin/mlv

USER mlv
ENV MLV_LAKE=/lake
VOLUME /lake
EXPOSE 8480
# The commands of tasks may leave processes behind, which tini reaps.
ENTRYPOINT ["tini", "--", "mlv"]
CMD ["serve", "--host", "0.0.0.0"]
