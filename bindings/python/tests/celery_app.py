"""The Celery example, with a dead worker's deliveries coming back in seconds."""

from serve_celery import queue

queue.conf.broker_transport_options = {
    "visibility_timeout": 3,
    "unacked_restore_interval": 1,
    "unacked_restore_throttle": 1,
}
