// Requests to the table. Each carries the token, and one that is refused throws the server's reason.
"use strict";
Felt.request = async (path, body) => {
  const response = await fetch(`/table${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${localStorage.getItem("feltbench-token")}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server cannot be reached. All that was played is stored.");
  });
  const answer = await response.json().catch(() => ({ error: "The server failed. Its terminal has the details." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
};
