/** @typedef {{label: string, kind?: string, choices: [string, string][], default: any, signed: boolean, empty: string, series: any[], pair: any[], resets: string[], when: Record<string, any[]>, is_main: boolean}} Setting */

/**
 * What the server wrote into the page.
 * @type {{messages: Record<string, string>, names: Record<string, string>, short: Record<string, string>, parts: ("test" | "validation" | "train")[], attempts: number, settings: Record<string, Setting>, kinds: Record<string, {epoch: string, first: number, compared: string}>, kernels: Record<string, {label: string, parts: number, fields: Record<string, Setting>}>, reading: (Setting & {name: string})[], columns: Record<string, [string, string][]>, bandits: {armNames: string, game: State, gameArms: number[], request: State, mostPolicies: number, policies: Record<string, {label: string, usual: State}>, symbols: State}, editor: {views: Record<string, string>, blank: State}, colours: string[], markers: string[], valueColours: string[], regionStrength: number, sureStrength: number}}
 */
export const setup = JSON.parse(document.getElementById("setup")?.textContent ?? "{}");
