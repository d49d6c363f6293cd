"""Where a position's entry lies in a table. Outside `tables`, only `table_index` is used."""
