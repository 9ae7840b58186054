/** The same keys as the English words. Chinese has one plural form, so it leaves out each `_one`. */
export type Translation<Words> = {
  [Key in keyof Words as Key extends `${string}_one` ? never : Key]: Words[Key] extends string
    ? string
    : Translation<Words[Key]>;
};
