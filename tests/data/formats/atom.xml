<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
 <entry><id>http://arxiv.org/abs/2103.00001v2</id><published>2021-03-14T09:00:00Z</published>
  <title>Tidal mixing in
   Norwegian fjords</title>
  <summary>We measured tidal mixing in twelve fjords. Mixing rose by $35\%$ in winter.</summary>
  <author><name>José Núñez</name></author><author><name>Ingrid Sæther</name></author></entry>
 <entry><id>http://arxiv.org/abs/1901.00002v1</id><published>2019</published>
  <title>A record without an abstract</title><author><name>Wei Chen</name></author></entry>
</feed>
