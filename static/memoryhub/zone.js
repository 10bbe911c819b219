// Tells the server the browser's time zone, for people who have not chosen one.

document.cookie = `memoryhub_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;
