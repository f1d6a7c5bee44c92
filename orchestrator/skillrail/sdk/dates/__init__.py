"""Dates in English and Chinese: `absolute` reads "4 March 2026", `relative` reads "next Friday"."""
