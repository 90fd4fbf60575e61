select l.id, l.lent_on, coalesce(l.fee, 0) as fee, b.title, b.genre
from {{ ref('loans') }} l join {{ ref('books') }} b on l.book_id = b.id
