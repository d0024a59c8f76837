"""Why this number? The statements under the total, an HEP, a table and a recording."""
