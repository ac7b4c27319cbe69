"""From results and lessons to the book's pages, slides, notebooks and PDFs."""
