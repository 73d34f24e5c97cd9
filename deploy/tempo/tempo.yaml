server:
  http_listen_port: 3200
  # A whole trace travels from querier to frontend as one message.
  grpc_server_max_recv_msg_size: 200000000
  grpc_server_max_send_msg_size: 200000000

querier:
  frontend_worker:
    grpc_client_config:
      max_send_msg_size: 200000000

# So it does from the live store to the querier, where the default is 100 MiB.
live_store_client:
  grpc_client_config:
    max_recv_msg_size: 200000000

distributor:
  receivers:
    otlp:
      protocols:
        grpc:
          endpoint: 0.0.0.0:4317
        http:
          endpoint: 0.0.0.0:4318

# The slack lets a search find the spans of a log that is up to a week old.
live_store:
  wal:
    ingestion_time_range_slack: 168h

storage:
  trace:
    backend: local
    # Search finds a run older than 15 minutes only after a poll. The default is 5m.
    blocklist_poll: 15s
    local:
      path: /var/tempo/blocks
    wal:
      path: /var/tempo/wal
      ingestion_time_range_slack: 168h

overrides:
  defaults:
    global:
      max_bytes_per_trace: 200000000 # the default of 5 MB cuts a large apply short

usage_report:
  reporting_enabled: false
