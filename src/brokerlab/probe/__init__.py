"""Host and broker metrics, each second, on the control machine's clock."""
