"""Views: tables of exact values at a slider's stops, which the browser looks up and draws."""
