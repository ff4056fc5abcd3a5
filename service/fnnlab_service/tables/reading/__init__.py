"""Reading a table as people really save it, in four steps that `reader` puts together.

1. Bytes → numbered rows of text: `text_files`, `arff` and `workbooks` each give a `sources.Source`.
2. Which rows are what: `profile` learns what data looks like, `layout` finds the header, `headers`
   makes names of it, and `body` and `totals` leave out what is not data.
3. Rows → columns of text: `gathering`, into `cells.RawColumn`.
4. Text → values: `kinds` chooses between `numbers` and `categories`, with the spellings of
   `numerals` and `suffixes`.

Whatever is skipped, merged or guessed becomes a note, and an option overrides it.
"""
