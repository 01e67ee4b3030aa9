/** Stands for any source that a program reads by itself, such as the pages of a web service. */
export async function* badges() {
  yield { ID: 2, badge: 2 };
  yield { ID: 3, badge: 9 };
  yield { ID: 5, badge: 1 };
}
