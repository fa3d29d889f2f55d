// Formats dates, counts and other short texts.

const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeStyle: "short" });

// Formats a real-world timestamp in the browser's time zone: "3 March 2026 at 21:40".
export const formatTime = (isoTime) => TIME_FORMAT.format(new Date(isoTime));

// Formats a date of the story: "3 March 1999".
export const formatDate = (isoDate) => DATE_FORMAT.format(new Date(isoDate));

// Returns a count with its noun: "1 entry", "1,200 entries".
export const plural = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Joins the parts that are not empty with " · ".
export const joinWithDots = (...parts) => parts.filter(Boolean).join(" · ");

// Returns `text` without letter case, accents or outer spaces, for comparing names.
export const searchKey = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
