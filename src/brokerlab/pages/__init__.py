"""What the HTML reports of every operation share: templates and charts."""
