"""Program pieces that schemes share."""
