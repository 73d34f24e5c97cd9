# Scrapes deploy/collector for dashboard.json. Prometheus keeps 15 days unless it
# is started with a longer --storage.tsdb.retention.time.
scrape_configs:
  - job_name: tfspan
    scrape_interval: 30s
    static_configs:
      - targets: ["127.0.0.1:8889"]
