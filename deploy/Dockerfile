# Copies a distribution that was built beforehand, by ./orrery or by mvn package.
ARG BASE_IMAGE=eclipse-temurin:25-jre
FROM ${BASE_IMAGE}

COPY docker /etc/orrery
COPY target/orrery /opt/orrery
# The class archive must come from this image's JVM. Containers then share one copy in memory.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/orrery orrery \
    && install -d -o orrery -g orrery -m 700 /var/lib/orrery \
    && ln -s /opt/orrery/bin/orrery /usr/local/bin/orrery \
    && find /etc/orrery /opt/orrery ! -perm -o=r -exec chmod a+rX {} + \
    && (orrery warm-up || echo "Without a class archive, containers will start more slowly.")

USER 10001:10001
WORKDIR /var/lib/orrery
EXPOSE 8081-8084
HEALTHCHECK --interval=5s --timeout=5s --start-period=3m CMD ["bash", "/etc/orrery/health.sh"]
ENTRYPOINT ["orrery"]
CMD ["up", "--data", "/var/lib/orrery", "--bind", "0.0.0.0"]
