-- Out: counter -> amount.

return answer(hash(key.metrics))
