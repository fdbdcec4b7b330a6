// Asks for this page until the server can give it. A GET never repeats what a form sent.

setInterval(async () => {
  const response = await fetch(location.href).catch(() => null);
  if (response && response.status < 500 && !response.headers.has("Retry-After")) location.replace(response.url);
}, 3000);
