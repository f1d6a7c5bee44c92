-- uses: index
-- Makes a run findable by more. In: run, entry.

add_to_index(args.run, args.entry)
return answer(true)
