"""Raw parallel text: plain text, subtitles, tables, TMX, and zips of them. Start at `reader.read_texts`."""
