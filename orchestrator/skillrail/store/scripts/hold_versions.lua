-- uses: versions
-- For a run that was stored before runs held versions. In: run, versions.

if run_field(args.run, 'plan') and not run_field(args.run, 'versions') then
  hold_versions(args.run, args.versions)
end
return answer(true)
