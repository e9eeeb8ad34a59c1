// The server's API, and the token that opens it.

// Moves a token out of the address bar, and so out of the tab's history.
export function adoptToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "#overview");
  return true;
}

async function call(path, options) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(localStorage.getItem("token"))}` };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), { status: response.status });
  return reply;
}

export const ask = (action, fields) => call("api/do", { method: "POST", body: JSON.stringify({ action, ...fields }) });
export const fetchStatus = (after) => call(`api/status?after=${after}`);
