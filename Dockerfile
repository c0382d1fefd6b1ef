# Untested: this image has not been built or run. See docs/operating.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/rung ./cmd/rung && mkdir /out/data

# It holds no Postgres: give it DATABASE_URL.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/rung /usr/local/bin/rung
COPY --from=build --chown=nonroot:nonroot /out/data /data
ENV RUNG_HOME=/data/cache
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["rung"]
CMD ["serve", "--data", "/data/rung-data", "--listen", ":8080"]
