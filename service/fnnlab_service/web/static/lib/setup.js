/**
 * What the server wrote into the page.
 * @type {{messages: Record<string, string>, choices: Record<string, [string, string][]>, colours: string[], markers: string[], valueColours: string[], regionStrength: number, sureStrength: number}}
 */
export const setup = JSON.parse(document.getElementById("setup")?.textContent ?? "{}");
