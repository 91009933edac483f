export const EXAMPLES: Record<string, string> = {
  "Cost by release": `SELECT release, count(*) AS traces, sum(cost_usd) AS cost_usd
FROM traces
GROUP BY release
ORDER BY cost_usd DESC`,
  "Slowest traces": `SELECT trace_id, feature, duration_ms
FROM traces
ORDER BY duration_ms DESC
LIMIT 20`,
  "Latency by model": `SELECT model, count(*) AS calls, median(duration_ms) AS median_ms, median(ttft_ms) AS first_token_ms
FROM spans
WHERE kind = 'llm'
GROUP BY model`,
  "Scores by retriever": `SELECT scores.name, rubric_id, retriever_version, avg(value) AS mean, count(*) AS scores
FROM scores JOIN traces USING (trace_id)
WHERE scores.status = 'current'
GROUP BY 1, 2, 3
ORDER BY 1, 2, 3`,
  Columns: "DESCRIBE spans",
};
