"""Making the next entry: where it goes, what it takes out, and what it leaves pending."""
