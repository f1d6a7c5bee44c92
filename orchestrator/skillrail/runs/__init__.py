"""Operations on a run: they read the store, ask the engine and write the answer."""
