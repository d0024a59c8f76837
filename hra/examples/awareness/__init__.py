"""The situation-awareness network: from event reports and recordings to an HEP."""
