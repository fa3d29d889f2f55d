// Dates and counts in words.

const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short" });

export const formatTime = (isoTime) => TIME_FORMAT.format(new Date(isoTime));

export const formatDate = (isoDate) => DATE_FORMAT.format(new Date(isoDate));

export const plural = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const joinWithDots = (...parts) => parts.filter(Boolean).join(" · ");

// Without letter case or accents, for searching.
export const searchKey = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
